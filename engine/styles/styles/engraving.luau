-- A copperplate engraving: long lines that swell round the form, crossed into lozenges in the dark.
local spacing = param("spacing", 5, { min = 2.5, max = 14, help = "Between the lines" })
local shading = param("shading", 70, { min = 0, max = 200, help = "How deeply the shade is cut" })
local ink = color(param("ink", "#1d1710"))
paper("#f4ecd9", { tooth = 0.25 })
lighting({ softness = 2, ground = param("ground", false, { help = "Cast a shadow on the ground" }) })
lines("ink")

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(1, 40), thickness(its.tone:blur(14):to(1, 2.6)), ink, pen(1))
	:draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:reject(is.speck(6))
	:shade(smooth(1.5, 40), thickness(its.tone:blur(8):to(0.9, 2)), taper(10, 10, 0.2), ink, pen(2))
	:draw()

-- The burin keeps its spacing, and cuts deeper for a darker tone. `cover` is the share that it inks.
local function cut(name: string, angle: number, apart: number, cover: Rule)
	layer(name)
		:hatch({ angle = angle, spacing = apart * spacing, tone = cover:from(0, 0.07), gap = 0.3, ragged = 0.7 })
		:select(its.length:above(8))
		:shade(smooth(2), thickness((cover * its.spacing:at_most(1.5 * spacing):blur(10) * shading / 70):at_least(0.35)))
		:shade(taper(12, 12, 0.1), ink, pen(2))
		:draw()
end

cut("first cut", 12, 1, its.tone:from(0.14, 1):to(0, 0.17, 0.36, 0.52))
cut("second cut", -42, 1.15, its.tone:from(0.58, 1):to(0, 0.14, 0.42))
