"""The design rules, in millimetres, and the nets that carry the supply."""

CLEARANCE = 0.14
TRACK = 0.2
VIA = 0.5
VIA_DRILL = 0.3
EDGE_CLEARANCE = 0.3
HOLE_CLEARANCE = 0.2
PLANE_CLEARANCE = 0.2
THINNEST_PLANE = 0.2
THERMAL_GAP, THERMAL_SPOKE = 0.3, 0.6  # round a through-hole pad, so that a soldering iron can heat it
LETTER, LETTER_STROKE = 0.8, 0.15
# A multiplexer's pin pitch, and wide enough for vias on neighbouring points.
GRID = 0.65

TOP, BOTTOM = "F", "B"
BOTH = TOP + BOTTOM

GROUND, SENSOR_RAIL = "GND", "+3V3"
POWER_GROUND, POWER_RAIL = "POWER_GND", "+5V"
PLANE_NETS = (GROUND, SENSOR_RAIL, POWER_GROUND, POWER_RAIL)
UNFUSED, FUSED_SENSORS, FUSED_LIGHTS, REGULATOR_INPUT = "SUPPLY", "FUSED_SENSORS", "FUSED_LIGHTS", "REGULATOR_IN"
WIDE_NETS = (UNFUSED, FUSED_SENSORS, FUSED_LIGHTS, REGULATOR_INPUT)  # drawn with the wing, not by the router
