package(default_visibility = [
    "//checks:__subpackages__",
    "//server:__subpackages__",
])

cc_library(
    name = "audit_log",
    srcs = ["audit_log.cc"],
    hdrs = ["audit_log.h"],
    linkopts = ["-pthread"],
    deps = [
        "//core/base:status",
        "//server/util:files",
        "//server/util:log",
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
        "//server/util:log",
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
