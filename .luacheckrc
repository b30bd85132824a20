std = "min"
read_globals = { package = { fields = { "searchpath" } } }
max_line_length = false -- StyLua keeps code within 100 columns
files["tests"] = { std = "+busted" }
