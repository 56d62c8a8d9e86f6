describe("a certificate falls below the true risk no more often than chance allows", function()
  require("tests.validity.simulation").declare(it, assert, 2, 2)
end)
