-- An archaeological plate: a clean line, and dots that gather in the shade.
local spacing = param("spacing", 2.4, { min = 1.2, max = 12, help = "Between the closest dots" })
local size = param("size", 1.7, { min = 0.5, max = 6, help = "Width of a dot" })
local ink = color(param("ink", "#111111"))
lighting({
	ground = param("ground", false, { help = "Cast a shadow on the ground" }),
	colors = param("colors", 0, { min = 0, max = 1, help = "How far the model's colours darken it" }),
	softness = 1.5,
})
lines("ink")

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(1, 40), thickness(its.light():blur(20):to(3, 1.5)), ink, pen(1))
	:draw()

-- Soft forms are left to the dots, so only edges, and the sharpest folds, are lines.
layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:select(any(is.silhouette, is.crease, is.intersection, is.wire, is.hatch, its.importance:above(0.45)))
	:reject(is.speck(6))
	:shade(smooth(1, 40), thickness(1.3), taper(8, 8, 0.35), ink, pen(2))
	:draw()

local tone = its.tone:from(0.14, 1) ^ 1.8

layer("stipple")
	:stipple({ spacing = spacing, tone = tone, gap = 0.4 * size })
	:shade(thickness(tone:to(0.8, 1.2) * its.random():to(0.9, 1.1) * size), ink, pen(2))
	:draw()
