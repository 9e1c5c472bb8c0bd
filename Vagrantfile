# frozen_string_literal: true

# The Factotum appliance: see docs/appliance.md.
require_relative "images/vagrant/box"
require_relative "images/vagrant/upload"

port = Integer(ENV.fetch("FACTOTUM_PORT", "7878"))
# The console, apps, and the return from signing in to an account.
ports = [port, port + 1, 17_878]
share, package = ENV.values_at("FACTOTUM_SHARE", "FACTOTUM_PACKAGE")
# The schedule follows the guest's clock. Windows names no zone in this way.
zone = ENV.fetch("TZ") { File.symlink?("/etc/localtime") ? File.readlink("/etc/localtime") : "" }[%r{\A:?(?:.*zoneinfo/)?([\w/+-]+)\z}, 1]
env = { FACTOTUM_PORT: port.to_s, FACTOTUM_ZONE: zone.to_s }
memory = 4096
cpus = 2
upload = Factotum::Upload::FOLDER

Vagrant.configure("2") do |config|
  config.vm.box_check_update = false
  config.vm.box = ENV.fetch("FACTOTUM_BOX") { Factotum::Box.make_on_demand(config) }
  config.vm.synced_folder ".", "/vagrant", disabled: true
  config.vm.allow_hosts_modification = false

  config.vm.provider "virtualbox" do |machine, override|
    machine.memory = memory
    machine.cpus = cpus
    machine.check_guest_additions = false
    ports.each { |p| override.vm.network "forwarded_port", guest: p, host: p, host_ip: "127.0.0.1" }
    # VirtualBox forwards to the guest's network card, from this address.
    override.vm.provision "factotum", type: "shell", preserve_order: true, env: env.merge(FACTOTUM_FORWARD_FROM: "10.0.2.2")
    override.vm.synced_folder share, "/srv/share", type: "virtualbox", mount_options: %w[ro dmode=555 fmode=444] if share
  end

  config.vm.provider "libvirt" do |machine, override|
    machine.memory = memory
    machine.cpus = cpus
    machine.graphics_type = "none"
    machine.video_type = "none"
    if Factotum::Box::ARCHITECTURE == "arm64"
      machine.machine_type = "virt"
      machine.cpu_mode = "host-passthrough"
      machine.loader = "/usr/share/AAVMF/AAVMF_CODE.fd"
      machine.features = %w[acpi]
      machine.inputs = []
    end
    # These are SSH tunnels, which end on the guest's loopback.
    ports.each { |p| override.vm.network "forwarded_port", guest: p, host: p, host_ip: "127.0.0.1", guest_ip: "127.0.0.1" }
    override.vm.synced_folder share, "/srv/share", type: "9p", readonly: true if share
  end

  config.vm.provision "factotum_source"
  config.vm.provision "file", source: package, destination: "#{upload}/factotum.deb" if package
  config.vm.provision "factotum", type: "shell", env: env,
                                  inline: "sh #{upload}/images/appliance/provision.sh #{package && "#{upload}/factotum.deb"}"
  config.vm.provision "login", type: "shell", run: "always",
                               inline: "echo 'Open this link to log in. It works once; `vagrant ssh -c \"factotum login\"` makes another.'; factotum login"
end
