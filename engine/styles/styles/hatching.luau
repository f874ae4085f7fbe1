-- Pen and ink: hatching that follows the form, crossed in the dark, with bare paper in the light.
local spacing = param("spacing", 4.2, { min = 2, max = 16, help = "Between the closest lines" })
local weight = param("weight", 1, { min = 0.3, max = 3, help = "Width of the pen" })
local follow = param("follow", "form", { choices = { "form", "level", "page" }, help = "What lines follow" })
local angle = param("angle", 0, { min = -90, max = 90, help = "Turns the lines; 90 runs along the form" })
local ink = color(param("ink", "#15120f"))
lighting({
	reflected = 0.15,
	ground = param("ground", false, { help = "Cast a shadow on the ground" }),
	colors = param("colors", 0, { min = 0, max = 1, help = "How far the model's colours darken it" }),
})
lines("ink")

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(1, 40), thickness(its.tone:blur(14):to(1.5, 3) * weight), ink, pen(1))
	:draw()

-- On a plotter the main folds take the wide pen, or they would be lost among the hatching.
local main = any(is.silhouette, is.crease, all(its.importance:above(0.5), its.length:above(30)))

layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:reject(is.speck(5))
	:shade(smooth(1, 40), thickness(its.tone:blur(8):to(1.1, 2) * weight), taper(6, 6, 0.4), ink)
	:shade(pen(main:to(2, 1)))
	:draw()

-- Lines swell in the dark, but never so far that those crowded on a slope would merge.
local width = its.tone:from(0.15, 1):to(0.7, 0.85, 1, 1.15, 1.9):at_most(0.4 * its.spacing:blur(8))

-- The second set of lines takes up the tone where the first has no more to give. Lines that
-- stand far apart would be taken for edges.
local function hatched(name: string, turn: number, tone: Rule)
	layer(name)
		:hatch({ follow = follow, angle = angle + turn, spacing = spacing, tone = tone, gap = 0.6, ragged = 0.7 })
		:keep(its.spacing:blur(16):below(5 * spacing))
		:select(its.length:above(1.5 * spacing))
		:shade(thickness(width * weight))
		:shade(taper(9, 9, 0.25), ink, pen(2))
		:draw()
end

hatched("hatching", 0, its.tone:from(0.18, 0.62))
hatched("cross-hatching", 62, its.tone:from(0.55, 0.86))
