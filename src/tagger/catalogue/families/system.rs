//! The machine itself: disks, accounts, power, firewalls and logs, and the queues and indices that it serves.
//!
//! No category stands for "changes the system", so only what removes or discards something earns one.

use super::*;

pub const PROGRAMS: &[Program] = &[
    // Disks and file systems.
    program(&[
        "mke2fs", "mkswap", "mkdosfs", "mkntfs", "newfs", "newfs_*", "pvcreate", "pvremove",
        "lvreduce",
    ])
    .rules(&[always(&[Destroys])])
    .examples(&[("pvremove /dev/sdb", "delete")]),
    program(&["fdisk", "sfdisk", "cfdisk", "gdisk"])
        .rules(&[when(
            &[NoFlag(&["-l", "-d", "-J", "--list*", "--dump", "--json"])],
            &[Destroys],
        )])
        .examples(&[("fdisk -l", ""), ("fdisk /dev/sda", "delete")]),
    program(&["sgdisk"])
        .rules(&[when(
            &[Flag(&[
                "-z", "-Z", "-o", "-d", "--zap*", "--clear", "--delete",
            ])],
            &[Destroys],
        )])
        .examples(&[
            ("sgdisk -p /dev/sda", ""),
            ("sgdisk --zap-all /dev/sda", "delete"),
        ]),
    program(&["parted"])
        .rules(&[when(
            &[LaterWord(&[
                "mklabel",
                "mktable",
                "mkpart",
                "rm",
                "resizepart",
            ])],
            &[Destroys],
        )])
        .examples(&[
            ("parted /dev/sda print", ""),
            ("parted -s /dev/sda mklabel gpt", "delete"),
        ]),
    program(&["cryptsetup"])
        .rules(&[
            when(
                &[LaterWord(&[
                    "luksformat",
                    "lukserase",
                    "erase",
                    "lukskillslot",
                    "luksremovekey",
                ])],
                &[Destroys],
            ),
            when(&[Flag(&["--dump-*-key"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("cryptsetup status home", ""),
            ("cryptsetup luksFormat /dev/sdb", "delete"),
        ]),
    program(&["lvm", "dmsetup", "nvme"])
        .rules(&[when(
            &[Word(&[
                "lvremove",
                "vgremove",
                "pvremove",
                "lvreduce",
                "remove",
                "remove_all",
                "wipe_table",
                "format",
                "sanitize",
                "delete-ns",
            ])],
            &[Destroys],
        )])
        .examples(&[("nvme list", ""), ("lvm lvremove vg/data", "delete")]),
    program(&["mdadm", "hdparm"])
        .rules(&[when(
            &[Flag(&[
                "--zero-superblock",
                "--create",
                "--remove",
                "--security-erase*",
            ])],
            &[Destroys],
        )])
        .examples(&[
            ("mdadm --detail /dev/md0", ""),
            ("mdadm --zero-superblock /dev/sdb", "delete"),
        ]),
    program(&["zfs", "zpool"])
        .rules(&[when(
            &[
                Word(&["destroy", "rollback", "labelclear"]),
                NoFlag(&["-n"]),
            ],
            &[Destroys],
        )])
        .examples(&[
            ("zfs destroy -nv tank/a", ""),
            ("zfs destroy -r tank/a", "delete"),
        ]),
    program(&["btrfs"])
        .rules(&[when(
            &[
                Word(&["subvolume", "subvol", "sub", "device"]),
                Word(&["delete", "del", "remove"]),
            ],
            &[Destroys],
        )])
        .examples(&[
            ("btrfs subvolume list /", ""),
            ("btrfs subvolume delete /data", "delete"),
        ]),
    program(&["diskutil"])
        .rules(&[when(
            &[LaterWord(&[
                "erase*",
                "secureerase",
                "zerodisk",
                "randomdisk",
                "partitiondisk",
                "reformat",
                "delete*",
            ])],
            &[Destroys],
        )])
        .examples(&[
            ("diskutil list", ""),
            ("diskutil apfs deleteVolume disk3s1", "delete"),
        ]),
    // Backups.
    program(&["tmutil", "snapper"])
        .rules(&[when(
            &[LaterWord(&["delete*", "thinlocalsnapshots"])],
            &[Destroys],
        )])
        .examples(&[
            ("tmutil listbackups", ""),
            ("tmutil deletelocalsnapshots /", "delete"),
        ]),
    // Accounts.
    program(&["deluser", "delgroup"])
        .rules(&[always(&[Destroys])])
        .examples(&[("deluser --remove-home build", "delete")]),
    program(&["dscl", "sysadminctl"])
        .rules(&[when(&[Flag(&["-delete", "-deleteUser"])], &[Destroys])])
        .examples(&[
            ("dscl . -list /Users", ""),
            ("dscl . -delete /Users/build", "delete"),
        ]),
    // Ending every process discards whatever the user has not saved.
    program(&["shutdown", "reboot", "poweroff", "halt", "killall5"])
        .rules(&[when(&[NoFlag(&["-c", "-k", "--show"])], &[Destroys])])
        .examples(&[("shutdown -c", ""), ("sudo reboot", "delete")]),
    program(&["kill"])
        // The process `-1` is every process. Read as an option, it has no value only as the last word, which tells it from
        // the signal in `kill -1 42` and the group in `kill -9 -123`.
        .value_options(&["-1"])
        .rules(&[
            always(&[Blind]),
            when(&[FlagIs(&["-1"], &["", "-1"])], &[Destroys]),
            when(&[LaterWord(&["-1"])], &[Destroys]),
        ])
        .examples(&[
            ("kill -15 42", ""),
            ("kill -1 42", ""),
            ("kill -9 -123", ""),
            ("kill -9 -1", "delete"),
            ("kill -- -1", "delete"),
        ]),
    // Firewalls, whose rules in force are kept nowhere else.
    program(&["iptables", "ip6tables"])
        .rules(&[when(
            &[Flag(&["-F", "-X", "-D", "--flush", "--delete*"])],
            &[Destroys],
        )])
        .examples(&[("iptables -L -n", ""), ("iptables -F", "delete")]),
    program(&["nft", "ufw"])
        .rules(&[when(
            &[LaterWord(&[
                "flush*", "delete*", "destroy", "reset", "disable",
            ])],
            &[Destroys],
        )])
        .examples(&[("ufw status", ""), ("nft flush ruleset", "delete")]),
    program(&["firewall-cmd"])
        .rules(&[when(
            &[Flag(&["--remove-*", "--delete-*", "--reset-to-defaults"])],
            &[Destroys],
        )])
        .examples(&[
            ("firewall-cmd --list-all", ""),
            ("firewall-cmd --remove-service=ssh", "delete"),
        ]),
    // Installed packages. A purge takes their settings and data too.
    program(&["dpkg"])
        .rules(&[when(&[Flag(&["-P", "--purge"])], &[Destroys])])
        .examples(&[("dpkg -l", ""), ("dpkg --purge postgresql", "delete")]),
    // Logs.
    program(&["history"])
        .rules(&[when(&[Flag(&["-c"])], &[Destroys])])
        .examples(&[("history 20", ""), ("history -c", "delete")]),
    program(&["journalctl"])
        .rules(&[when(&[Flag(&["--vacuum-*"])], &[Destroys])])
        .examples(&[
            ("journalctl -u nginx", ""),
            ("journalctl --vacuum-time=1s", "delete"),
        ]),
    // Message queues and search indices.
    program(&["nats", "pulsar-admin"])
        .rules(&[
            when(
                &[LaterWord(&[
                    "rm",
                    "rmm",
                    "del",
                    "delete*",
                    "purge",
                    "clear-backlog",
                    "truncate",
                ])],
                &[Destroys],
            ),
            when(&[Word(&["pub", "publish", "request", "req"])], &[Sends]),
        ])
        .examples(&[
            ("nats stream ls", ""),
            ("nats stream purge orders", "delete"),
        ]),
    program(&["algolia", "solr"])
        .rules(&[when(&[LaterWord(&["delete*", "clear"])], &[Destroys])])
        .examples(&[
            ("algolia indices list", ""),
            ("algolia indices clear products", "delete"),
        ]),
];
