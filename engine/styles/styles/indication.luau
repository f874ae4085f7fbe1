-- Indication: a crowded region is drawn in full at its rim, and only hinted at within.
local inside = param("inside", 0.012, { min = 0, max = 0.2, help = "How dark a region's inside may get" })
local rim = param("rim", 3, { min = 0, max = 10, help = "How much darker its rim may get" })
paper("#fffdf8")
lines("ink")

local allowed = inside + rim * its.density_gradient(22)

layer("outline"):select(is.outline):chain(by.outline):shade(thickness(2.4), color("#1f1a17")):draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:split(is.corner(60))
	:sort(-its.relief, -its.length)
	:shade(smooth(1.5), wobble(0.5, 50), thickness(1.7))
	:select(its.length:above(6), its.causal_density(9):below(allowed))
	:shade(taper(10, 10, 0.45), color("#1f1a17"))
	:draw()
