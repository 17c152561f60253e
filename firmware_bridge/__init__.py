"""The Pico firmware, the wire protocol and the host end of the serial link."""
