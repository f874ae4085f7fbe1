-- For grilles and railings: bold bars in front, and whole blue lines for what shows between them.
local bridge = param("bridge", 9, { min = 1, max = 60, help = "Lines carry on behind anything this narrow" })
local spacing = param("spacing", 3.5, { min = 1, max = 20, help = "How far apart the nearest bars stay" })
paper("#f3f6f8")
lines("ink")

-- The air between the bars turns what is far off to blue.
local distance = its.farness:ease()
fill(ramp(distance, "#ffffff", "#b9cde0"))

-- Far bars close up in perspective, so they are compared at a finer scale.
local crowding = its.causal_density(its.farness:to(1, 0.6) * spacing) * spacing
local ink = color(ramp(distance, "#0d1420", "#1f3f6b", "#4f7fb3"))

layer("outline"):select(is.outline):chain(by.outline):shade(thickness(distance:to(4.4, 2)), ink, pen(1)):draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain(by.bridging(bridge, 4))
	:split(is.corner(60))
	:sort(-its.length)
	:select(its.length:above(6), crowding:below(0.3))
	:shade(smooth(1.5), thickness(distance:to(2.6, 1.4, 1)), ink, pen(2))
	:draw()
