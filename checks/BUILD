package(default_testonly = True)

cc_library(
    name = "require",
    hdrs = ["require.h"],
    visibility = ["//checks:__subpackages__"],
    deps = ["@system//:absl"],
)
