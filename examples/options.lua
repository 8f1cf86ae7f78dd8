-- Prices two options by Monte Carlo: a European call, which Black and Scholes's formula can check,
-- and an Asian call on the year's average price, which has no formula.
-- Usage: lua5.4 examples/options.lua [paths]
local array = require "opencl.array"

local paths = math.tointeger(tonumber(arg[1] or 1e6))
if not (paths and paths > 1) then
  io.stderr:write "usage: options.lua [paths, at least 2]\n"
  os.exit(2)
end

local spot, strike, rate, volatility, years, steps = 100, 105, 0.05, 0.2, 1, 52
local dt, discount = years / steps, math.exp(-rate * years)

array.seed(1)
local price, total = array.full("float", paths, spot), array.zeros("float", paths)
for _ = 1, steps do
  local shock = volatility * math.sqrt(dt) * array.normal("float", paths)
  price:assign(price * ((rate - volatility ^ 2 / 2) * dt + shock):exp())
  total:assign(total + price)
end

local function report(name, underlying)
  local payoff = discount * array.maximum(underlying - strike, 0)
  print(("%-14s %7.4f +- %.4f"):format(name, payoff:mean(), payoff:std() / math.sqrt(paths)))
end

report("European call", price)
report("Asian call", total / steps)

local spread = volatility * math.sqrt(years)
local d = math.log(spot / (strike * discount)) / spread
local chance = (array.new("float", {d + spread / 2, d - spread / 2}) / -math.sqrt(2)):erfc() / 2
print(("%-14s %7.4f"):format("Black-Scholes", spot * chance[1] - strike * discount * chance[2]))
