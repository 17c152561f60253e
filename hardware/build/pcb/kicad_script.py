"""Run by the Python that has KiCad's module: check BOARD REPORT, gerbers BOARD FOLDER, or specctra BOARD FILE."""

import sys
from importlib import import_module
from typing import Any

PLOTTED = ("F.Cu", "In1.Cu", "In2.Cu", "B.Cu", "F.Paste", "B.Paste", "F.SilkS", "B.SilkS", "F.Mask", "B.Mask")


def check(pcbnew: Any, board: Any, report: str) -> bool:
    pcbnew.ZONE_FILLER(board).Fill(board.Zones())
    pcbnew.SaveBoard(board.GetFileName(), board)
    return bool(pcbnew.WriteDRCReport(board, report, pcbnew.EDA_UNITS_MILLIMETRES, True))


def gerbers(pcbnew: Any, board: Any, folder: str) -> bool:
    plotter = pcbnew.PLOT_CONTROLLER(board)
    options = plotter.GetPlotOptions()
    options.SetOutputDirectory(folder)
    options.SetPlotFrameRef(False)
    options.SetExcludeEdgeLayer(True)
    options.SetUseGerberProtelExtensions(True)
    options.SetDrillMarksType(options.NO_DRILL_SHAPE)
    for name in (*PLOTTED, "Edge.Cuts"):
        plotter.SetLayer(board.GetLayerID(name))
        if not (plotter.OpenPlotfile(name.replace(".", "_"), pcbnew.PLOT_FORMAT_GERBER, name) and plotter.PlotLayer()):
            return False
    plotter.ClosePlot()
    drills = pcbnew.EXCELLON_WRITER(board)
    drills.SetFormat(True)
    drills.CreateDrillandMapFilesSet(folder, True, False)
    return True


def specctra(pcbnew: Any, board: Any, file: str) -> bool:
    return bool(pcbnew.ExportSpecctraDSN(board, file))


if __name__ == "__main__":
    action, source, target = sys.argv[1:]
    module = import_module("pcbnew")
    done = {"check": check, "gerbers": gerbers, "specctra": specctra}[action](module, module.LoadBoard(source), target)
    sys.exit(0 if done else f"KiCad could not write {target}")
