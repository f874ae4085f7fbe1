-- Far lines stop short of whatever stands in front of them.
local gap = param("gap", 9, { min = 1, max = 40, help = "Width of the halo" })
local weight = param("weight", 3.4, { min = 0.5, max = 10 })
lines("ink")

-- Lines thin where they crowd, so that fine detail does not clot.
local room = its.density(6):from(0.12, 0.36):to(1, 0.5)

layer("lines")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:shade(halo(gap))
	:reject(is.speck())
	:shade(smooth(1.5, 40), thickness(rule(is.silhouette):blur(8):to(0.45, 1) * weight))
	:shade(thicken(its.farness:to(1.15, 0.65) * room), taper(9, 9, 0.4), color("#111111"))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
