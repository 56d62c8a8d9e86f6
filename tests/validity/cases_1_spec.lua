describe("a certificate falls below the true risk no more often than chance allows", function()
  require("tests.validity.simulation").declare(it, assert, 1, 2)
end)
