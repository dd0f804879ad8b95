package(default_visibility = ["//cli:__subpackages__"])

_SHARED = [
    "//cli:__subpackages__",
    "//loadtest:__subpackages__",
]

cc_library(
    name = "timing",
    srcs = ["timing.cc"],
    hdrs = ["timing.h"],
    visibility = _SHARED,
    deps = [
        "//core/base:stage_timer",
        "@system//:absl",
    ],
)

cc_library(
    name = "peers",
    srcs = ["peers.cc"],
    hdrs = ["peers.h"],
    linkopts = ["-ldl"],
    visibility = _SHARED,
    deps = [
        "//core/base:status",
        "//core/schemes:registry",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)

cc_library(
    name = "bench",
    srcs = [
        "commands.cc",
        "measure.cc",
        "report.cc",
    ],
    hdrs = [
        "commands.h",
        "measure.h",
        "report.h",
    ],
    deps = [
        ":peers",
        ":timing",
        "//cli:command",
        "//core/base:status",
        "//core/schemes:registry",
        "//core/schemes:scheme",
        "//core/simd:isa",
        "@system//:absl",
    ],
)

# `pqbatch bench` alone, which builds without the server.
cc_binary(
    name = "pqbatch_bench",
    srcs = ["main.cc"],
    malloc = "//bazel:jemalloc",
    deps = [
        ":bench",
        "//cli:parser",
    ],
)

cc_test(
    name = "bench_test",
    size = "small",
    srcs = ["bench_test.cc"],
    deps = [
        ":bench",
        ":peers",
        ":timing",
        "//cli:parser",
        "//core/base:stage_timer",
        "//core/schemes:registry",
        "//core/simd:isa",
        "@system//:gtest_main",
    ],
)
