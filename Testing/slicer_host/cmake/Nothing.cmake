# What Slicer's own included files do is not needed here.
