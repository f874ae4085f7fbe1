-- A pencil sketch: light searching lines, hatching in the shade, and a firm line to finish.
local looseness = param("looseness", 1, { min = 0, max = 4, help = "How far the hand strays" })
local softness = param("softness", 1, { min = 0.4, max = 3, help = "Width of the lead" })
local shading = param("shading", 60, { min = 0, max = 150, help = "Length of the hatching" })
boil(param("boil", 0, { min = 0, max = 6, help = "In motion, draws afresh every so many frames" }))
paper("#f8f6f0", { tooth = 0.45 })
lines("ink")

local graphite = when(true, color("#1e1e23"), texture("pencil"), grain(0.5), medium("wet"))
local shadow = its.light():blur(16):from(0.55, 0.2)

-- A stroke fades as it nears each limit, so that in motion it does not come and go at once.
layer("searching")
	:select(is.visible, any(is.silhouette, is.crease))
	:chain(by.sketchy(2))
	:split(any(is.corner(60), its.noise(380):peaks()))
	:select(its.length:above(20), its.causal_density(6):below(0.05))
	:shade(alpha(its.length:from(20, 50) * its.causal_density(6):mean():from(0.05, 0.025)))
	:shade(smooth(9), stretch(its.noise(300):to(6, 26) * looseness), wobble(3.4 * looseness, 220))
	:shade(thickness(2 * softness), fade(its.tip(90):to(0.08, 0.42)), graphite)
	:shade(pen(2))
	:draw()

-- Where the hatching of two contours meets, it lies on one ruling, and the darker line wins.
layer("hatching")
	:select(is.visible, is.contour)
	:chain()
	:shade(hatch(shadow * its.noise(40):to(0.6, 1) * its.relief:from(0, 0.05):blur(8) * shading, 5, 42))
	:shade(thickness(1.9 * softness), alpha(its.t:to(0.75, 0.6, 0.2) * its.length:from(3, 12)))
	:shade(graphite, medium("dry"), pen(2))
	:draw()

local weight = rule(is.silhouette):blur(10):to(0.75, 1) * its.firmness ^ 1.5 * its.length:from(3, 16)

layer("drawing")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck(4))
	:shade(smooth(2, 50), wobble(0.7 * looseness, 70), alpha(its.noise(120):to(0.85, 1)))
	:shade(thickness(shadow:to(2.9, 4.4) * weight * softness), taper(12, 12, 0.5), graphite)
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
