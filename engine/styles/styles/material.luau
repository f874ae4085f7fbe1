-- Cartoon colour: each line is a darker or a lighter shade of the surface that it lies on.
-- It is at its best over --fill.
local contrast = param("contrast", 0.32, { min = 0, max = 0.6, help = "How far from the surface's shade" })
local weight = param("weight", 2.2, { min = 0.5, max = 8 })
lines("ink", "material")

layer("lines")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:sort(-its.depth)
	:shade(smooth(1.5, 40), thickness(rule(is.silhouette):blur(10):to(0.7, 1.5) * weight))
	:shade(taper(8, 8, 0.5), color(its.surface:contrast(contrast)))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
