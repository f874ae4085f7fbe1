-- Ligne claire: one even line round flat, clear colours.
local weight = param("weight", 2.4, { min = 0.5, max = 8, help = "Width of the line" })
local colors = param("colors", "palette", { choices = { "palette", "material" }, help = "Where colours come from" })
local shade = param("shade", 0.2, { min = 0, max = 1, help = "Strength of the shadows; 1 is solid black" })
paper(param("paper", "#fbf5e4"))
lighting({ softness = 5, cavities = 0.3, ground = param("ground", false, { help = "Cast a shadow on the ground" }) })
lines("ink", "material")

local clear = palette(its.part_number, "#f2c57c", "#7fb8d4", "#e2705a", "#a5c882", "#f4e3b2", "#b9a2cf", "#cfd6d8")
fill(if colors == "palette" then clear else its.surface:lighten(0.25))
if shade > 0 then
	local shadow = string.format("#1d1838%02x", math.round(255 * shade))
	fill(shadow, { where = its.tone:above(0.7 - 0.4 * is.ground) })
end

layer("lines")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(1.5, 35), thickness(weight), when(none(is.silhouette, is.crease), thicken(0.7)))
	:shade(color("#1a1614"), pen(any(is.silhouette, is.crease):to(2, 1)))
	:draw()
