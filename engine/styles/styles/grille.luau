-- For grilles and railings: fewer bars, and whole lines for what shows between them.
local bridge = param("bridge", 9, { min = 1, max = 60, help = "Lines carry on behind anything this narrow" })
local spacing = param("spacing", 3.5, { min = 1, max = 20, help = "How far apart the nearest bars stay" })
lines("ink")

-- Far bars close up in perspective, so they are compared at a finer scale.
local crowding = its.causal_density(its.farness:to(1, 0.6) * spacing) * spacing

layer("outline"):select(is.outline):chain(by.outline):shade(thickness(2.6), color("#1b1e24")):draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain(by.bridging(bridge))
	:split(is.corner(60))
	:sort(-its.length)
	:select(its.length:above(6), crowding:below(0.22))
	:shade(smooth(1.5), thickness(1.5), color("#1b1e24"))
	:draw()
