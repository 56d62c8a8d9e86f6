return require "tests.fuzz.sequences" {
  { sequence = 1 },
  { sequence = "s", target = "y" },
  { sequence = 1, header = false, text = 2 },
  { sequence = 1, groups = 2, ignore = 3 },
  { sequence = -1, target = 1, separator = ";", decimal = ",", missing = "0" },
}
