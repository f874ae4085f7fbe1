-- A patent figure: black only, heavy on the shade side, with lines that open out from curved edges.
local spacing = param("spacing", 4, { min = 2, max = 12, help = "Between the closest shading lines" })
local flats = param("flats", true, { help = "Shade flat faces too" })
lighting({ shadows = 0, cavities = 0, softness = 3 })
lines("ink")
local cut = all(is.hatch, any(is.crease, is.border))

layer("outline")
	:select(is.outline, none(cut))
	:chain(by.outline)
	:shade(thickness(its.light():blur(4):from(0.55, 0.45):to(2, 3.4)), pen(1))
	:draw()

layer("edges"):select(is.visible, none(is.outline, cut)):chain():keep(is.important):shade(thickness(1.8), pen(1)):draw()

layer("cut"):select(is.visible, cut):chain():shade(thickness(4.2), pen(1)):draw()

-- Lines crowd where the surface turns from the eye, and reach further in on the side away from the light.
local turned = (1 - its.facing):from(0.03, 0.7) * its.tone:from(0.1, 0.8):to(0.4, 1)

layer("curved shading")
	:hatch({ angle = 90, spacing = spacing, tone = none(is.flat) * turned, gap = 2, ragged = 0 })
	:keep(turned:above(0.08))
	:select(its.length:above(14))
	:shade(smooth(3), trim(its.random():to(0, 3), its.random(1):to(0, 3)), thickness(0.8), pen(2))
	:draw()

-- A flat face gets a few groups of straight lines, which stop short of its edges.
if flats then
	layer("flat shading")
		:hatch({
			angle = 90,
			spacing = 1.6 * spacing,
			tone = is.flat * its.tone:to(0.4, 0.6, 1),
			gap = 7,
			ragged = 0,
		})
		:select(its.noise(150):above(its.tone:to(0.85, 0.7, 0.35)), its.length:above(24))
		:shade(trim(its.length * its.random():to(0, 0.2), its.length * its.random(1):to(0, 0.2)))
		:shade(thickness(0.7), pen(2))
		:draw()
end
