package(default_visibility = ["//visibility:public"])

exports_files(["kernel_symbols_test.sh"])

config_setting(
    name = "x86_64",
    values = {"cpu": "k8"},
)
