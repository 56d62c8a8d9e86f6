-- A loss that was computed elsewhere. Each row's answer is its loss, and its only output is true: "use the answer".
local check = require "pacile.support.check"

---@type pacile.LossKind
return {
  name = "given",
  validators = { range = check.default(check.range, { 0, 1 }) },
  flags = { range = "given: the greatest possible loss in --row-loss, or the least and the greatest (default: 1)" },
  from_data = function()
    return {}
  end,
  define = function(settings)
    local low, high = settings.range[1], settings.range[2]
    local function check_losses(y)
      if type(y) == "table" or select(2, y:shape()) ~= 1 then
        check.fail("the loss given takes one column of losses: read it with the option row_loss")
      elseif y:min() < low or y:max() > high then
        check.fail("a loss of %s is outside the range from %s to %s; give the least and greatest possible as range",
          check.show(y:min() < low and y:min() or y:max()), check.show(low), check.show(high))
      end
    end
    local function refuse()
      check.fail("nothing can be learnt under the loss given: it is for data that is read with the option row_loss")
    end
    return {
      title = "loss", output = "value", range = settings.range, check = check_losses,
      embed = refuse, embed_output = refuse, coordinates = refuse, decode = refuse,
      values = function(_, y)
        check_losses(y)
        return y:copy()
      end,
      plain = function(z, row)
        return z[row]
      end,
      best_constant = function()
        return nil
      end,
    }
  end,
}
