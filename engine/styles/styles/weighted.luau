-- The more air behind a line, the heavier it is.
local heaviest = param("heaviest", 6, { min = 1, max = 20, help = "Width against bare paper" })
local lightest = param("lightest", 1.1, { min = 0.2, max = 4, help = "Width of a line on a surface" })
lines("ink")

-- Lines thin where they crowd, so that fine detail does not clot.
local room = its.density(6):from(0.12, 0.36):to(1, 0.5)
local air = its.relief:from(0, 0.4) ^ 0.6

layer("lines")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(1.5, 40), thickness(air:blur(7):to(lightest, heaviest)))
	:shade(thicken(room), when(none(is.outline), taper(12, 12, 0.3)), color("#111111"))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
