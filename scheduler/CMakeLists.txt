gpuscale_library(scheduler
  SOURCES
    cards.cc
    config/config.cc
    config/kube_config.cc
    config/volcano_config.cc
    explain.cc
    filter.cc
    gangs.cc
    placer.cc
    preemption.cc
    profile.cc
    scheduler.cc
    scoring/fgd_scorers.cc
    scoring/fragmentation.cc
    scoring/kube_scorers.cc
    scoring/volcano_scorers.cc
  USES estimator)
