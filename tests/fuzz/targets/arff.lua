return require("tests.fuzz.reader").target {
  { format = "arff" },
  {},
  { format = "arff", labels = -1 },
  { format = "arff", labels = 2 },
  { format = "arff", target = -1 },
  { format = "arff", tags = 1, ignore = 2 },
  { format = "arff", labels = { "a" }, categorical = 2, missing = "0" },
  { format = "arff", dates = 1, quantity = -1 },
  { format = "arff", text = 2, target = -1 },
}
