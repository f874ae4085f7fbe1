-- Pen and wash: warm and cool glazes of watercolour, laid by the light under a fine pen line.
local warm, cool = param("warm", "#eaa440"), param("cool", "#3f6fa8")
local size = param("size", 26, { min = 4, max = 80, help = "Width of the brush" })
paper("#fbf7ec", { tooth = 0.9 })
local ground = param("ground", false, { help = "Cast a shadow on the ground" })
lighting({ softness = size / 7, reflected = 0.15, ground = ground })
lines("ink")

-- A pigment is laid in coats, by where the tone lies between `from` and `to`. Each coat dries with
-- an edge of its own. The warm thins out again in the shade, or the cool would turn to mud on it.
local function glaze(pigment: string, from: number, to: number, strengths: { number })
	local edge = its.noise(3 * size, 100 * from):to(-0.05, 0.05)
	local coats = { paint(pigment):dilute(0) }
	for i, strength in strengths do
		coats[i + 1] = paint(pigment):dilute(strength)
	end
	local step = (to - from) / #strengths
	local coat = (its.tone + edge + 0.1 * is.ground):from(from - step, to):to(1, #coats + 0.99)
	local where = all(its.tone:above(from - 0.17), if pigment == cool then true else none(is.ground))
	fill(palette(coat, table.unpack(coats)), { where = where, bands = coat })
end

glaze(warm, 0.14, 0.9, { 0.16, 0.3, 0.44, 0.46, 0.28, 0.12 })
glaze("#c0503c", 0.42, 0.84, { 0.1, 0.2, 0.16 })
glaze(cool, 0.52, 1, { 0.14, 0.27, 0.4, 0.54, 0.72 })

layer("pen")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(2, 45), wobble(0.7, 45, 2), thickness(its.noise(60):to(0.7, 1.3) * its.tone:blur():to(0.9, 1.6)))
	:shade(when(is.silhouette, thicken(1.35)), taper(8, 8, 0.4), color("#2e2420"), alpha(0.9))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
