-- One sub-assembly in full, even where it is hidden, inside a sketch of the rest.
local parts = param("parts", "", { help = "Names or patterns, with commas between. With none, the middle" })
local accent = param("accent", "#c8371e")
lines("ink")

local chosen = is.part(parts)
local focus = if parts == "" then its.distance():from(0.95, 0.4):ease() else chosen

layer("visible")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck(5))
	:sort(focus)
	:shade(smooth(1.5, 40), wobble(1 - focus, 70))
	:shade(thickness(focus:to(1.2, 2)), color(ramp(focus, "#939ca6", accent)))
	:shade(when(is.silhouette, thickness(focus:to(1.5, 3.4)), color(ramp(focus, "#939ca6", "#1d1a1a"))))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()

if parts ~= "" then
	layer("behind other parts")
		:select(is.hidden, chosen, none(is.behind(parts)))
		:chain()
		:reject(is.speck())
		:shade(thickness(1.4), when(is.silhouette, thickness(2.4)), color(accent), alpha(0.7))
		:shade(pen(2))
		:draw()

	layer("behind itself")
		:select(is.behind(parts), chosen, is.silhouette)
		:chain()
		:sort(-its.length)
		:select(its.length:above(30), its.causal_density(3):below(0.06))
		:shade(thickness(1), dashes(5, 4), color(accent), alpha(0.45))
		:shade(pen(2))
		:draw()
end
