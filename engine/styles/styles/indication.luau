-- Indication: a crowded region is drawn in full at its rim, and only hinted at within.
local inside = param("inside", 0.012, { min = 0, max = 0.2, help = "How dark a region's inside may get" })
local rim = param("rim", 3, { min = 0, max = 10, help = "How much darker its rim may get" })
paper("#f7efdf", { tooth = 0.4 })
lighting({ softness = 5 })
lines("ink")

local allowed = inside + rim * its.density_gradient(22)
local sepia = color("#3b2413")

-- The outline is only indicated too: it thins to a hair where the light falls on it.
layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:split(any(is.corner(50), its.noise(340):peaks()))
	:shade(smooth(2), wobble(0.6, 60), thickness(its.light():blur(20):to(5, 2.6, 0.7)), taper(14, 24, 0.3))
	:shade(sepia, pen(1))
	:draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:split(is.corner(60))
	:sort(-its.relief, -its.length)
	:shade(smooth(1.5), wobble(0.7, 50), thickness(1.8))
	:select(its.length:above(6), its.causal_density(9):below(allowed))
	:shade(taper(12, 20, 0.15), sepia, pen(2))
	:draw()

-- A few flicks stand for the whole shade.
layer("flicks")
	:hatch({ follow = "page", angle = 58, spacing = 6, tone = its.tone:from(0.55, 0.7), gap = 2.5 })
	:keep(its.noise(70):above(0.35))
	:select(its.length:above(9))
	:shade(dashes(26, 12), trim(its.random():to(0, 4)), thickness(1.5), taper(3, 16, 0.1), sepia, pen(2))
	:draw()
