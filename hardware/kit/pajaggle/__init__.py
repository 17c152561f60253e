"""The kit for a Pajaggle board: its magnets, its hall or reed tray, its dock and its coupon."""
