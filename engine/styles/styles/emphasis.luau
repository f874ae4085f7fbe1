-- One sub-assembly in full, even where it is hidden, inside a sketch of the rest.
local parts = param("parts", "", { help = "Names or patterns, with commas between; if none, the middle" })
local accent = param("accent", "#c8371e")
lines("ink")

local chosen = if parts == "" then its.distance():below(0.55) else is.part(parts)

layer("surroundings")
	:select(is.visible)
	:chain()
	:keep(none(chosen), its.kept)
	:split(is.corner(50))
	:reject(is.speck())
	:shade(wobble(0.9, 70), stretch(2), thickness(1.2), taper(12, 12, 0.4), color("#9aa3ad"))
	:draw()

if parts ~= "" then
	layer("behind other parts")
		:select(is.hidden, chosen, none(is.behind(parts)))
		:chain()
		:shade(thickness(1.4), when(is.silhouette, thickness(2.2)), color(accent), alpha(0.6))
		:draw()
	layer("behind itself")
		:select(is.behind(parts), chosen, is.silhouette)
		:chain()
		:shade(thickness(0.9), dashes(5, 4), color(accent), alpha(0.4))
		:draw()
end

layer("creases")
	:select(is.visible, none(is.silhouette))
	:chain()
	:keep(chosen, its.kept)
	:shade(thickness(1.7), color(accent))
	:draw()

layer("silhouettes")
	:select(is.visible, is.silhouette)
	:chain()
	:keep(chosen)
	:shade(thickness(3), color("#1d1a1a"))
	:draw()
