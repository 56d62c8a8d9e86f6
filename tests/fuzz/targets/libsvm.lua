return require("tests.fuzz.reader").target {
  { format = "libsvm" },
  {},
  { format = "libsvm", tags = 1 },
  { format = "libsvm", target = 1 },
  { format = "libsvm", labels = 3 },
}
