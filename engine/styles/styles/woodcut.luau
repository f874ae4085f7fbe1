-- A woodcut: solid blacks, opened by gouged lines that swell and taper round the form.
local gouge = param("gouge", 8, { min = 2, max = 20, help = "Width of the gouge" })
local block = param("ink", "#191512")
paper(param("sheet", "#f1e6cf"), { tooth = 0.6 })
lighting({ softness = 3.5, cavities = 0.7, ground = param("ground", false, { help = "Cast a shadow on the ground" }) })
lines("ink")

fill(block, { where = its.tone:above(0.93) })

-- What the gouge leaves standing prints black, so the ridges widen until they meet.
local cover = its.tone:from(0.24, 0.95):to(0, 0.22, 0.46, 0.92)

layer("ridges")
	:hatch({ angle = 20, spacing = gouge, tone = cover:from(0, 0.12), gap = false, ragged = 0.9 })
	:select(its.length:above(1.5 * gouge))
	:shade(smooth(3), wobble(0.5, 30), thickness(cover * its.spacing:at_most(1.5 * gouge):blur(12) * its.noise(22):to(0.85, 1.15)))
	:shade(thicken(its.tip(14):at_least(its.tone:from(0.5, 0.8))), cap("butt"), color(block), pen(2))
	:draw()

layer("lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:reject(is.speck(8))
	:shade(smooth(2, 40), polygonalize(0.7), thickness(its.tone:blur(10):to(2.2, 4.4) * its.noise(30):to(0.8, 1.2)))
	:shade(when(none(is.crease), taper(12, 16, 0.1)), color(block), pen(1))
	:draw()

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(2, 40), polygonalize(0.8))
	:shade(thickness(its.tone:blur(20):to(3.6, 7) * its.noise(40):to(0.8, 1.2)), color(block), pen(1))
	:draw()
