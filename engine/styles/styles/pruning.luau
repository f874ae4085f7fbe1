-- Uniform pruning: crowded lines are left out evenly, and the nearest are drawn first.
local threshold = param("threshold", 0.055, { min = 0.01, max = 0.3, help = "How dark a place may get" })
local scale = param("scale", 4, { min = 1, max = 20, help = "The scale at which crowding is judged" })
local levels = param("levels", false, { help = "Fill the room that is left with level lines" })
paper("#14171c")
lines("ink")
more_detail(0.3)

-- One fine pen and no outline to speak of, so that the even density is all there is to see.
local ink = when(true, thickness(1.4), color("#f0e6cf"))

layer("outline"):select(is.outline):chain(by.outline):shade(ink, pen(1)):draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:split(is.corner(60))
	:sort(its.depth)
	:shade(smooth(1.5), ink, pen(2))
	:select(its.length:above(6), its.causal_density(scale):below(threshold))
	:draw()

-- Level lines fill whatever room is left, up to the same density.
if levels then
	layer("levels")
		:hatch({ follow = "level", spacing = 9, tone = 1, gap = 3, ragged = 0 })
		:select(its.length:above(12), its.causal_density(scale):below(threshold))
		:shade(smooth(2), thickness(0.9), color("#6fb7a8"), pen(2))
		:draw()
end
