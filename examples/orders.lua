-- Prints made-up orders as CSV, for the manual. Large orders from new accounts are the likeliest to be fraud.
--   lua5.4 examples/orders.lua [ROWS [SEED]] > orders.csv
local pacile = require "pacile"

local rows, rng = tonumber(arg[1]) or 5000, pacile.rng(tonumber(arg[2]) or 1)
local COUNTRIES = { "de", "fr", "nz", "us" }

print "amount,account_days,country,outcome"
for _ = 1, rows do
  local amount, days, country = 1000 * rng:uniform() ^ 2, rng:integer(0, 365), rng:integer(1, #COUNTRIES)
  local usual_most = (days < 60 and 250 or 750) - (country == 3 and 150 or 0)
  local outcome = amount + 100 * rng:normal() > usual_most and "fraud" or "paid"
  print(("%.2f,%d,%s,%s"):format(amount, days, COUNTRIES[country], outcome))
end
