gpuscale_library(cel
  SOURCES
    calls.cc
    checker.cc
    evaluator.cc
    library/conversions.cc
    library/library.cc
    library/lists.cc
    library/operators.cc
    library/optionals.cc
    library/quantities.cc
    library/regexes.cc
    library/semvers.cc
    library/strings.cc
    library/unsupported.cc
    program.cc
    semver.cc
    syntax/lexer.cc
    syntax/macros.cc
    syntax/parser.cc
    syntax/source.cc
    type.cc
    unicode.cc
    value.cc
  USES kube
  PRIVATE PkgConfig::RE2)
