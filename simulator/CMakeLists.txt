gpuscale_library(simulator
  SOURCES
    control_plane/budgets.cc
    control_plane/claims.cc
    control_plane/daemon_sets.cc
    control_plane/memory_stage.cc
    control_plane/rollout.cc
    control_plane/scheduling.cc
    control_plane/volcano_jobs.cc
    control_plane/volcano_queue.cc
    control_plane/volumes.cc
    control_plane/workloads.cc
    live/api_stage.cc
    live/autoscaler_events.cc
    live/live.cc
    live/live_cloud.cc
    live/manifest.cc
    live/waiter.cc
    report/html.cc
    report/junit.cc
    report/markdown.cc
    report/plot.cc
    report/tables.cc
    report/text.cc
    result/biographer.cc
    result/gpu_meter.cc
    result/level.cc
    result/recorder.cc
    result/result.cc
    result/timeline.cc
    result/witness.cc
    scenario/files.cc
    scenario/mapped_trace.cc
    scenario/openb_trace.cc
    scenario/player.cc
    scenario/reader.cc
    scenario/scenario.cc
    scenario/schedulers.cc
    scenario/steps.cc
    scenario/timing.cc
    scenario/trace_builder.cc
    simulate.cc
    study/plan.cc
    study/runner.cc
    study/study.cc
    verdict/expectation.cc
    verdict/judge.cc
    verdict/outcome.cc
    verdict/schema.cc
  USES autoscaler scheduler
  PRIVATE absl::strings pugixml::pugixml Threads::Threads)

gpuscale_embed(gpuscale_simulator simulator/report/assets.h gpuscale::simulator
  chartLibrary ${CHART_JS}
  pageMarkup report/page/page.html
  pageScript report/page/page.js
  pageStyle report/page/page.css)
