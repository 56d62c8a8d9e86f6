-- Finds a step that meets the strong Wolfe conditions: enough decrease, and a slope that has flattened.
local DECREASE, FLATTENING, GROWTH = 1e-4, 0.9, 4
local MAX_TRIALS = 60

-- Values this close, relatively, differ only by rounding. Near a minimum the slope then decides alone.
local ROUNDING = 1e-13

---The minimum of the cubic through both ends, kept away from them.
local function interpolate(low, low_value, low_slope, high, high_value, high_slope)
  local width = high - low
  local bend = low_slope + high_slope - 3 * (high_value - low_value) / width
  local root = math.sqrt(bend * bend - low_slope * high_slope)
  local share = 1 - (high_slope + root - bend) / (high_slope - low_slope + 2 * root)
  if share ~= share then
    share = 0.25
  end
  return low + width * math.min(math.max(share, 0.05), 0.9)
end

---The bracket's low end always has enough decrease and a falling slope, so an acceptable step lies inside it.
---@param probe fun(length: number): number, number the value and slope at this length along the direction
---@param value number at length 0
---@param slope number at length 0, negative
---@param length number the first trial
---@return number? value at the length that was probed last, or nil if no step goes down
return function(probe, value, slope, length)
  local noise = ROUNDING * math.abs(value)
  local low, low_value, low_slope = 0, value, slope
  local high, high_value, high_slope
  for _ = 1, MAX_TRIALS do
    local new_value, new_slope = probe(length)
    local finite = new_value - new_value == 0 and new_slope - new_slope == 0
    local lower = finite and new_value <= math.min(value + DECREASE * length * slope, low_value) + noise
    if lower and math.abs(new_slope) <= -FLATTENING * slope then
      return new_value
    elseif lower and new_slope < 0 then
      low, low_value, low_slope = length, new_value, new_slope
    else
      high, high_value, high_slope = length, new_value, finite and new_slope or 0 / 0
    end
    length = high and interpolate(low, low_value, low_slope, high, high_value, high_slope) or GROWTH * length
    if length == low or length == high or length == math.huge then
      break
    end
  end
  -- At a kink or the edge of the domain no slope flattens, but a decrease still counts.
  return low_value < value - noise and (probe(low)) or nil
end
