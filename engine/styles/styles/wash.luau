-- Pen and wash: warm and cool glazes of watercolour, laid by the light under a fine pen line.
local warm, cool = param("warm", "#eaa440"), param("cool", "#3f6fa8")
local size = param("size", 26, { min = 4, max = 80, help = "Width of the brush" })
paper("#fbf7ec", { tooth = 0.9 })
lighting({ softness = size / 7, ground = param("ground", false, { help = "Cast a shadow on the ground" }) })
lines("ink")

-- A pigment is laid in coats, by where the tone lies between `from` and `to`. Each coat dries with
-- an edge of its own. The warm thins out again in the shade, or the cool would turn to mud on it.
local function glaze(pigment: string, from: number, to: number, strengths: { number })
	local edge = its.noise(0.9 * size, 100 * from):to(-0.07, 0.07)
	local coats = { paint(pigment):dilute(0) }
	for i, strength in strengths do
		coats[i + 1] = paint(pigment):dilute(strength)
	end
	local step = (to - from) / #strengths
	local coat = (its.tone + edge + 0.1 * is.ground):from(from - step, to):to(1, #coats + 0.99)
	local where = all(its.tone:above(from - 0.17), if pigment == cool then true else none(is.ground))
	fill(palette(coat, table.unpack(coats)), { where = where, bands = coat })
end

glaze(warm, 0.14, 0.9, { 0.16, 0.32, 0.48, 0.58, 0.42, 0.2 })
glaze("#c0503c", 0.44, 0.8, { 0.12, 0.24, 0.17 })
glaze(cool, 0.57, 1, { 0.2, 0.38, 0.55, 0.72 })

layer("pen")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(2, 45), wobble(0.7, 45, 2), thickness(its.noise(60):to(0.7, 1.3) * its.tone:blur():to(0.9, 1.6)))
	:shade(when(is.silhouette, thicken(1.35)), taper(8, 8, 0.4), color("#2e2420"), alpha(0.9))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
