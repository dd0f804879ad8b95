package(default_visibility = [
    "//loadtest:__subpackages__",
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "job",
    hdrs = [
        "job.h",
        "turns.h",
    ],
    deps = ["@system//:absl"],
)

cc_library(
    name = "batcher",
    srcs = [
        "admission.cc",
        "batch_queue.cc",
        "batcher.cc",
    ],
    hdrs = [
        "admission.h",
        "batch_queue.h",
        "batcher.h",
    ],
    deps = [
        ":job",
        "//core/base:status",
        "//util:mutex",
        "//util:refusal",
        "@system//:absl",
    ],
)

cc_library(
    name = "cpu_count",
    srcs = ["cpu_count.cc"],
    hdrs = ["cpu_count.h"],
    deps = ["@system//:absl"],
)

cc_test(
    name = "batching_test",
    size = "small",
    srcs = [
        "batch_queue_test.cc",
        "batcher_test.cc",
    ],
    deps = [
        ":batcher",
        ":cpu_count",
        "@system//:gtest_main",
    ],
)
