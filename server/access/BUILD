package(default_visibility = [
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "audit_log",
    srcs = ["audit_log.cc"],
    hdrs = ["audit_log.h"],
    linkopts = ["-pthread"],
    deps = [
        "//core/base:status",
        "//util:files",
        "//util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "policy",
    srcs = ["policy.cc"],
    hdrs = ["policy.h"],
    deps = [
        "//core/base:status",
        "//server/keys:key_ring",
        "//util:log",
        "@system//:absl",
    ],
)

cc_test(
    name = "access_test",
    size = "small",
    srcs = ["access_test.cc"],
    deps = [
        ":audit_log",
        ":policy",
        "@system//:gtest_main",
    ],
)
