"""Small prepared scenes, each making one point with the product's own code.

A lesson is a cached function of its one control. Tests try other seeds than the default.
Each scene fixes the settings that its point rests on, so that a change of defaults leaves it be.
Importing a lesson loads no torch, so that the first one opens at once.
"""
