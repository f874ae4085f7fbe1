-- A broad-nibbed outline over sketchy guiding lines.
local nib = param("nib", 11, { min = 2, max = 30, help = "Width of the nib" })
local angle = param("angle", 40, { min = -90, max = 90, help = "Angle of the nib's edge" })
paper("#fdfbf6")
lines("ink")

-- Lines thin where they crowd, so that fine detail does not clot.
local room = its.density(6):from(0.12, 0.36):to(1, 0.35)

layer("guides")
	:select(is.visible, any(is.silhouette, is.crease))
	:chain()
	:split_recursive(-its.turn(30), its.turn(30):max():below(28))
	:select(its.length:above(44))
	:sort(-its.length)
	:shade(guide(0.7), stretch(its.random():to(24, 70)), thickness(2), taper(40, 40, 0.3))
	:shade(color("#8a6f55"), alpha(0.75), texture("pencil"), medium("dry"))
	:select(its.causal_density(8):below(0.02))
	:draw()

layer("inner lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(2, 50), calligraphic(0.9, nib / 4, angle), taper(10, 10, 0.3), color("#221a16"))
	:draw()

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(3, 50), calligraphic(1.4, its.length:from(0, 400):to(0.3, 1) * nib, angle))
	:shade(thicken(room), color("#221a16"))
	:draw()
