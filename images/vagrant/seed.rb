# frozen_string_literal: true

require "json"

module Factotum
  # The disk from which cloud-init learns of Vagrant's user: an ISO 9660 volume
  # of two small files. No program that makes one is on every host.
  module Seed
    SECTOR = 2048
    ROOT = 18 # after sixteen unused sectors and two descriptors
    SECTORS = 512

    module_function

    # The key is Vagrant's well-known one, which it replaces when it first logs in.
    def image(key)
      user = { name: "vagrant", shell: "/bin/bash", sudo: "ALL=(ALL) NOPASSWD:ALL", ssh_authorized_keys: [key] }
      volume("META-DATA" => { "instance-id": "factotum", "local-hostname": "factotum" }.to_json,
             "USER-DATA" => "#cloud-config\n#{{ users: [user], manage_etc_hosts: true }.to_json}")
    end

    def volume(files)
      root = ["\0", "\1"].map { |name| record(name, ROOT, SECTOR, folder: true) }
      entries = files.each_with_index.map { |(name, content), i| record(name, ROOT + 1 + i, content.bytesize) }
      primary = ["\1CD001\1", "", "CIDATA", both(SECTORS), 1, 1, 1, 1, SECTOR, SECTOR, root.first].pack("a8 A32 A32 x8 a8 x32 vnvnvn x24 a*")
      sectors = [""] * 16 + [primary, "\xFFCD001\1", (root + entries).join] + files.values
      sectors.map { |data| data.b.ljust(SECTOR, "\0") }.join.ljust(SECTORS * SECTOR, "\0")
    end

    def record(name, sector, size, folder: false)
      length = 33 + (name.size | 1)
      [length, both(sector), both(size), folder ? 2 : 0, 1, 1, name.size, name].pack("Cx a8 a8 x7 C x2 vn C a#{length - 33}")
    end

    def both(number) = [number, number].pack("VN")
  end
end
