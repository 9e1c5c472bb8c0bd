# frozen_string_literal: true

require "digest"
require "fileutils"
require "json"
require "vagrant/util/downloader"

require_relative "program"
require_relative "seed"

module Factotum
  # Makes a box of Debian's own cloud image. Debian publishes no box, Vagrant's
  # registry has closed, and a stranger's box is no place for the owner's keys.
  class Box
    ARCHITECTURE = RUBY_PLATFORM.match?(/arm64|aarch64/) ? "arm64" : "amd64"
    SITE = ENV.fetch("FACTOTUM_DEBIAN_IMAGES", "https://cloud.debian.org/images/cloud/trixie/latest")
    IMAGE = "debian-13-generic-#{ARCHITECTURE}.tar.xz"
    DISK_GIB = 40

    # Returns the box's name, and has `vagrant up` make it if it is missing.
    def self.make_on_demand(config)
      config.trigger.before :up do |trigger|
        trigger.name = "Debian box"
        trigger.ruby { |_, machine| new(machine).add unless machine.box }
      end
      "factotum/debian-13-#{ARCHITECTURE}"
    end

    def initialize(machine)
      @machine = machine
      @dir = machine.env.tmp_path.join("factotum-box")
    end

    def add
      FileUtils.rm_rf(@dir)
      FileUtils.mkdir_p(@dir)
      download
      @machine.ui.info("Making a box of it")
      Factotum.run("tar", "-xf", path(IMAGE), "-C", @dir.to_s)
      File.binwrite(path("seed.raw"), Seed.image(Vagrant.source_root.join("keys", "vagrant.pub").read.lines.first.strip))
      files, metadata = @machine.provider_name == :libvirt ? for_libvirt : for_virtualbox
      File.write(path("metadata.json"), { provider: @machine.provider_name, **metadata }.to_json)
      Factotum.run("tar", "-cf", path("debian.box"), "-C", @dir.to_s, "metadata.json", *files)
      @machine.box = @machine.env.boxes.add(@dir.join("debian.box"), @machine.config.vm.box, "0")
    ensure
      FileUtils.rm_rf(@dir)
    end

    private

    def download
      @machine.ui.info("Downloading #{SITE}/#{IMAGE}")
      ["SHA512SUMS", IMAGE].each { |name| Vagrant::Util::Downloader.new("#{SITE}/#{name}", path(name), ui: @machine.ui).download! }
      return if File.readlines(path("SHA512SUMS")).map(&:split).include?([Digest::SHA512.file(path(IMAGE)).hexdigest, IMAGE])

      raise "#{IMAGE} does not match its checksum. Debian may just have published a new one: try again."
    end

    def for_libvirt
      disks = %w[disk seed].map do |name|
        Factotum.run("qemu-img", "convert", "-f", "raw", "-O", "qcow2", path("#{name}.raw"), path("#{name}.img"))
        "#{name}.img"
      end
      Factotum.run("qemu-img", "resize", path("disk.img"), "#{DISK_GIB}G")
      [disks, { disks: disks.map { |name| { path: name } } }]
    end

    def for_virtualbox
      name = "factotum-box-#{Process.pid}"
      arm = ARCHITECTURE == "arm64"
      manage("createvm", "--name", name, "--basefolder", @dir.to_s, "--register",
             *(arm ? %w[--platform-architecture arm --ostype Debian_arm64] : %w[--ostype Debian_64]))
      begin
        # The image's kernel writes to a serial port, and panics at its first start without one.
        manage("modifyvm", name, *%w[--firmware efi --nic1 nat --nictype1 virtio --uart1 0x3F8 4 --uartmode1 disconnected],
               *(arm ? %w[--graphicscontroller qemuramfb] : %w[--ioapic on --rtcuseutc on]))
        attach_disks(name)
        manage("export", name, "--output", path("box.ovf"))
      ensure
        manage("unregistervm", name, "--delete")
      end
      [Dir.glob("box{.ovf,-*.vmdk}", base: @dir), {}]
    end

    def attach_disks(machine)
      manage("storagectl", machine, *%w[--name disks --add virtio --portcount 2 --bootable on])
      %w[disk seed].each_with_index do |name, port|
        manage("convertfromraw", path("#{name}.raw"), path("#{name}.vdi"))
        manage("storageattach", machine, *%W[--storagectl disks --port #{port} --type hdd --medium], path("#{name}.vdi"))
      end
      manage("modifymedium", "disk", path("disk.vdi"), "--resize", (DISK_GIB * 1024).to_s)
    end

    def manage(*args) = @machine.provider.driver.execute(*args)

    def path(name) = @dir.join(name).to_s
  end
end
