-- A loss of your own: the answers are the weather, and the outputs are what to bring.
local pacile = require "pacile"

local REGRET = {
  nothing = { sun = 0, rain = 6, storm = 10 },
  umbrella = { sun = 1, rain = 0, storm = 7 },
  raincoat = { sun = 4, rain = 2, storm = 0 },
}

local regret = pacile.loss.custom {
  name = "regret",
  candidates = { "nothing", "umbrella", "raincoat" },
  range = { 0, 10 },
  loss = function(brought, weather)
    return REGRET[brought][weather]
  end,
}

local rng, x, y = pacile.rng(1), {}, {}
for row = 1, 1000 do
  local humidity, wind = rng:uniform(), rng:uniform()
  local wet = humidity + 0.1 * rng:normal() > 0.6
  x[row], y[row] = { humidity, wind }, not wet and "sun" or wind > 0.6 and "storm" or "rain"
end

local model, certificate = pacile.certify({ x = x, y = y }, { loss = regret })
print(certificate)

-- A saved model holds no function, so loading takes the loss again.
local loaded = assert(pacile.decode(model:encode(), { loss = regret }))
print("Humid and windy: bring " .. loaded:predict_one { 0.9, 0.9 })
