load("//bazel:kernels.bzl", "kernel_library")

# `./dev check` builds and runs these programs. They link the same objects as pqbatch does, with
# their own Classify and Declassify in place of the weak ones.
package(default_testonly = True)

kernel_library(
    name = "plant_kernels",
    srcs = [
        "plants.cc",
        "plants.h",
    ],
    deps = [
        "//core/base:constant_time",
        "//core/simd:lanes",
    ],
)

cc_library(
    name = "checker",
    srcs = [
        "checker.cc",
        "key_scenarios.cc",
        "key_scenarios.h",
        "plants.h",
        "scenarios.cc",
        "scenarios.h",
    ],
    hdrs = ["checker.h"],
    tags = ["manual"],
    deps = [
        ":plant_kernels",
        "//cli/io:user_files",
        "//core/envelopes:message",
        "//core/math/mlkem",
        "//core/schemes:registry",
        "//core/schemes/qcmdpc",
        "//keystore:key_file",
        "//tests/support:require",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:absl",
    ],
)

cc_library(
    name = "replay",
    srcs = ["replay.cc"],
    hdrs = ["replay.h"],
    tags = ["manual"],
    deps = [
        ":checker",
        "@system//:sodium",
    ],
    alwayslink = True,
)

cc_binary(
    name = "memcheck",
    srcs = ["memcheck_main.cc"],
    tags = ["manual"],
    deps = [":checker"],
)

cc_binary(
    name = "residue",
    srcs = ["residue_main.cc"],
    tags = ["manual"],
    deps = [":replay"],
)

cc_binary(
    name = "trace",
    srcs = [
        "code_arena.cc",
        "code_arena.h",
        "trace_main.cc",
        "tracer.cc",
        "tracer.h",
    ],
    linkopts = ["-lZydis"],
    tags = ["manual"],
    deps = [":replay"],
)
