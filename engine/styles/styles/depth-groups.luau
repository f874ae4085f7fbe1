-- Foreground, middle ground and background, each with one outline round all that stands in it.
local gap = param("gap", 0.07, { min = 0.01, max = 0.5, help = "The step in depth that parts two groups" })
paper("#fcfaf5")
lines("ink")

-- Lines thin where they crowd, so that fine detail does not clot.
local room = its.density(6):from(0.12, 0.36):to(1, 0.5)
local distance = ramp(its.farness, "#4a1710", "#a8512c", "#47738a", "#7fa3b8")
local rim = any(is.outline, all(is.silhouette, its.relief:above(gap)))

layer("detail")
	:select(is.visible, none(rim))
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(1.5, 40), thickness(its.farness:to(1.8, 1.2)), taper(8, 8, 0.4), color(distance))
	:draw()

layer("groups")
	:select(is.visible, rim)
	:chain(by.depth(gap))
	:sort(-its.depth)
	:reject(is.speck())
	:shade(smooth(2, 40), thickness(its.farness:to(8, 4.6, 3) * room), taper(14, 14, 0.3), color(distance))
	:draw()
