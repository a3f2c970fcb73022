gpuscale_library(autoscaler
  SOURCES
    cluster_state.cc
    expander/request.cc
    expander/server.cc
    flag_values.cc
    flags.cc
    loop/demand.cc
    loop/loop.cc
    loop/node_remover.cc
    loop/pacer.cc
    loop/readiness.cc
    loop/scale_down.cc
    loop/scale_up.cc
    offline/dump.cc
    offline/estimate.cc
    offline/estimate_report.cc
    offline/needs.cc
    offline/survey.cc
    offline/survey_report.cc
    settings.cc
    stock_options.cc
    totals.cc
    zero_or_max.cc
  USES provider utilization
  PRIVATE gpuscale::proto_expander OpenSSL::Crypto PkgConfig::RE2)
