-- Every line, seen through the model: the more surfaces in front, the fainter.
local falloff = param("falloff", 0.74, { min = 0.2, max = 1, help = "What each surface lets through" })
paper("#06121c")
lines("ink")

layer("hidden")
	:select(is.hidden)
	:chain()
	:select(its.length:above(5))
	:shade(smooth(1.5, 30), thickness(1.1), color("#4fb4e8"), alpha(0.8 * falloff ^ its.invisibility))
	:draw()

layer("bloom")
	:select(is.visible, is.silhouette)
	:chain()
	:shade(thickness(14), taper(), color("#4fb4e8"), alpha(0.25), texture("soft"))
	:draw()

layer("visible")
	:select(is.visible)
	:chain()
	:keep(its.kept)
	:shade(smooth(1.5, 30), thickness(1.2), when(is.silhouette, thickness(1.9)), color("#dff4ff"))
	:draw()
