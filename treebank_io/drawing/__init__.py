"""Draws trees and dependency graphs, as SVG and for the terminal."""

from treebank_io.drawing.branch import Branch, Caption
from treebank_io.drawing.figures import Figure, GraphFigure, TreeFigure, draw_tree

__all__ = ["Branch", "Caption", "Figure", "GraphFigure", "TreeFigure", "draw_tree"]
