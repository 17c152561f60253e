"""The design rules, in millimetres, and the nets that lie on planes."""

CLEARANCE = 0.13
TRACK = 0.2
VIA = 0.5
VIA_DRILL = 0.3
EDGE_CLEARANCE = 0.25
HOLE_CLEARANCE = 0.2
PLANE_CLEARANCE = 0.2
# Half a multiplexer's pin pitch, and wide enough for vias on neighbouring points.
GRID = 0.635

TOP, BOTTOM = "F", "B"
BOTH = TOP + BOTTOM

GROUND, SENSOR_RAIL = "GND", "+3V3"
POWER_GROUND, POWER_RAIL = "POWER_GND", "+5V"
PLANE_NETS = (GROUND, SENSOR_RAIL, POWER_GROUND, POWER_RAIL)
UNFUSED = "SUPPLY"
