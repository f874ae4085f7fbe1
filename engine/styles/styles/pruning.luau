-- Uniform pruning: crowded lines are left out evenly, and the nearest are drawn first.
local threshold = param("threshold", 0.055, { min = 0.01, max = 0.3, help = "How dark a place may get" })
local scale = param("scale", 4, { min = 1, max = 20, help = "The scale at which crowding is judged" })
lines("ink")

layer("outline"):select(is.outline):chain(by.outline):shade(thickness(1.9), color("#16161a")):draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:split(is.corner(60))
	:sort(its.depth)
	:shade(smooth(1.5), thickness(1.6), color("#16161a"))
	:select(its.length:above(6), its.causal_density(scale):below(threshold))
	:draw()
