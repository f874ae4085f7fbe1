-- Comic-book inking: a bold outline that swells in shadow, and feathering on the dark side.
local weight = param("weight", 1, { min = 0.3, max = 3 })
paper("#fffdf5")
lines("ink")

-- Lines thin where they crowd, so that fine detail does not clot.
local room = its.density(6):from(0.12, 0.36):to(1, 0.5)
local shadow = (1 - its.light(-0.6, 0.8, 0.1)):blur(12):ease()

layer("feathering")
	:select(is.visible, is.contour, its.relief:above(0.03))
	:chain()
	:select(its.length:above(90))
	:shade(smooth(2), hatch(its.light(-0.6, 0.8, 0.1):blur(20):from(0.3, 0.02) * 26 * weight, 8, 55))
	:shade(thickness(its.t:to(4.2, 0.2) * weight), color("#0d0b10"))
	:shade(pen(2))
	:draw()

layer("inner lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:split(is.corner(50))
	:reject(is.speck())
	:shade(smooth(2.5), thickness(shadow:to(2, 3.4) * weight), when(is.silhouette, thicken(1.55)))
	:shade(thicken(room), taper(22, 22, 0.12), color("#0d0b10"))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()

-- The weight lies outside the line, so that it eats none of the drawing.
layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(2, 45), thickness(shadow:to(1.5, 9) * its.length:from(0, 600):to(0.2, 1) * weight, 1.5))
	:shade(thicken(room), color("#0d0b10"))
	:shade(pen(1))
	:draw()
